<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>sparse_robot</name>
  <version>0.1.0</version>
  <description>Reset-free reinforcement learning for the SO-101 arm and its PyBullet twin</description>
  <maintainer email="maintainers@example.com">The sparse_robot maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- The Python libraries come from pip, at the versions in setup.py; the system's are too old. -->

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
