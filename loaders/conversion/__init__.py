"""Older and foreign office files, which LibreOffice turns into the formats that gougu reads itself."""
