"""Soundstage's benchmarks. Start them with scripts/bench."""
