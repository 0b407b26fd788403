<?xml version="1.0" encoding="UTF-8"?>
<!-- A simulation loads this in place of your own profile, whose servers and peers would lead to real robots. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <participant profile_name="ddl_ros_simulation" is_default_profile="true">
      <rtps/>
    </participant>
  </profiles>
</dds>
