#!/bin/sh
echo Stood in
