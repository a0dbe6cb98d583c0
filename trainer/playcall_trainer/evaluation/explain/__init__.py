"""`trainer explain`: from recordings to findings, and to a page that shows them."""
