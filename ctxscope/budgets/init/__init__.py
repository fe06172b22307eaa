"""This package writes a first config, and tightens an existing one."""
