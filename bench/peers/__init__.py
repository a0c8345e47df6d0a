"""The programs that Souluo is timed against, set up as their experts would."""
