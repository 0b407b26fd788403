"""`ddl tour`: scripted teachers hold a session over ROS."""
