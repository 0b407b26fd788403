# The ROS wheels on PyPI export include paths under their builder's /opt/python/, which exist nowhere else.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
foreach(target ${imported})
  get_property(paths TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  list(FILTER paths EXCLUDE REGEX "^/opt/python/")
  set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${paths})
endforeach()

# CMake refuses to export a path inside the source tree, which is where a .venv keeps its headers.
set(generated ${PROJECT_NAME}__rosidl_generator_py)
if(TARGET ${generated})
  get_property(paths TARGET ${generated} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  list(TRANSFORM paths REPLACE "^(/.*/(site-packages/|include/python).*)$" "$<BUILD_INTERFACE:\\1>")
  set_property(TARGET ${generated} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${paths})
endif()
