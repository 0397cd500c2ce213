"""Verified answers, and the questions that wait for one."""
