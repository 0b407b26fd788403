# What ros_gz_bridge carries under sim:=gazebo. The ROS names are relative to the robot's namespace.
#
# The node `gazebo` is at the ROS end of each, and gives the robot its usual topics. /clock is made from the
# odometry's stamps, since Gazebo's own comes at every step of the physics and would keep each node busy.

- ros_topic_name: gazebo/cmd_vel
  ros_type_name: geometry_msgs/msg/Twist
  gz_topic_name: /cmd_vel
  gz_type_name: gz.msgs.Twist
  direction: ROS_TO_GZ

- ros_topic_name: gazebo/scan
  ros_type_name: sensor_msgs/msg/LaserScan
  gz_topic_name: /scan
  gz_type_name: gz.msgs.LaserScan
  direction: GZ_TO_ROS

# From the wheels.
- ros_topic_name: gazebo/odom
  ros_type_name: nav_msgs/msg/Odometry
  gz_topic_name: /odom
  gz_type_name: gz.msgs.Odometry
  direction: GZ_TO_ROS

# Where the robot really is.
- ros_topic_name: gazebo/truth
  ros_type_name: nav_msgs/msg/Odometry
  gz_topic_name: /truth
  gz_type_name: gz.msgs.Odometry
  direction: GZ_TO_ROS

# Comes only while the contact sensor feels something.
- ros_topic_name: gazebo/touch
  ros_type_name: std_msgs/msg/Bool
  gz_topic_name: /touch
  gz_type_name: gz.msgs.Boolean
  direction: GZ_TO_ROS
