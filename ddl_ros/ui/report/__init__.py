"""`ddl report`. No ROS.

`findings` works the figures out, with `runs`, `sketch`, `places` and `spots`.
`page` shows them, with `summary`, `charts` and `maps`.
"""
