"""Agon's programs, as pip installs them. The command is `agon`."""
