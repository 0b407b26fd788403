cmake_minimum_required(VERSION 3.22)
project(ddl_ros)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES builtin_interfaces)
include(wheels/include_paths.cmake)

# rosidl has already claimed ament_python_install_package(ddl_ros), so the sources join its folder.
ament_get_python_install_dir(python_dir)
install(DIRECTORY ddl_ros/ DESTINATION ${python_dir}/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE PATTERN "*.pyc" EXCLUDE)
install(DIRECTORY config launch worlds DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
install(FILES plugin.xml DESTINATION share/${PROJECT_NAME})

install(PROGRAMS scripts/ddl DESTINATION bin)
install(PROGRAMS scripts/ddl DESTINATION lib/${PROJECT_NAME})
foreach(node critique_server demo_recorder gazebo knowledge_base monitor panel policy_executor simulator watchdog web)
  install(PROGRAMS scripts/node DESTINATION lib/${PROJECT_NAME} RENAME ${node})
endforeach()

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(tests test TIMEOUT 3600)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
