<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS 3 (Kilted) on a link that loses packets. The nodes add it to any profile of your own. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <participant profile_name="ddl_ros" is_default_profile="true">
      <rtps>
        <!-- A datagram of the usual 64 kB is 45 packets, and is lost whole with any one of them. -->
        <propertiesPolicy>
          <properties>
            <property>
              <name>fastdds.max_message_size</name>
              <value>1400</value>
            </property>
          </properties>
        </propertiesPolicy>
      </rtps>
    </participant>
    <data_writer profile_name="ddl_ros_writer" is_default_profile="true">
      <!-- A lost message that no other follows, such as a stop, is sent again after 0.1 s and not after 3. -->
      <times>
        <heartbeat_period>
          <sec>0</sec>
          <nanosec>100000000</nanosec>
        </heartbeat_period>
      </times>
    </data_writer>
  </profiles>
</dds>
