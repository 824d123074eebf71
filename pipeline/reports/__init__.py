"""What the commands show: pages and printed summaries."""
