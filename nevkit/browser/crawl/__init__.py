"""`crawl`: a careful, seeded walk over sites."""
