"""Workbooks. calamine gives the values in every format, and one module for each format adds how they look."""
