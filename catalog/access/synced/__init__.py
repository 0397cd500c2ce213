"""Rights that come from a source itself. A reader needs them as well as a place on the document's reader list."""
