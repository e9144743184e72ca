"""A student's folder: which notebooks count, and whose words they hold; copying and handing out."""
