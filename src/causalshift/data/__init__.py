"""From files and containers to one validated table of several contexts."""
