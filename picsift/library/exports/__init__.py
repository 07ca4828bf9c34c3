"""The formats that labels are exported in."""
