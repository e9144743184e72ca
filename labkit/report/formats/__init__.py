"""PDF, Word and HTML, made from the report's Markdown. They need the `pdf` extra."""
