"""What owners do with their documents: listing, retiring and uploading."""
