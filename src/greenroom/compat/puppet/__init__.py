"""Puppet Engine's character format."""
