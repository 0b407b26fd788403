"""`ddl report`. No ROS.

`findings` works the figures out, with `runs`, `trips`, `cells` and `spots`.
`page` shows them, with `summary`, `charts` and `maps`.
"""
