<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="app.CalcTest" time="0.49" tests="4" errors="0" skipped="1" failures="0">
  <testcase name="helped" classname="app.CalcTest" time="0.092"/>
  <testcase name="adds" classname="app.CalcTest" time="0"/>
  <testcase name="divides" classname="app.CalcTest" time="0.007"/>
  <testcase name="ignored" classname="app.CalcTest" time="0">
    <skipped/>
  </testcase>
</testsuite>
