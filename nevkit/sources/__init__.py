"""Getting bytes safely: downloads, folders and zips, and files as people save them."""
