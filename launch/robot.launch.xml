<?xml version="1.0"?>
<!-- Learns a task on an SO-101, or on its emulator. -->
<launch>
  <arg name="out" default="runs/robot" description="The run's folder. The same one again resumes, also one that train started."/>
  <arg name="port" default="" description="The arm's serial port. By default, the one in rig.yaml."/>
  <arg name="calibration" default="" description="LeRobot's file. By default, the one that the servos match."/>
  <let name="robot" value="so101"/>
  <include file="$(dirname)/learn.launch.xml"/>
</launch>
