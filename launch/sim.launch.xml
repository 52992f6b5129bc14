<?xml version="1.0"?>
<!-- Learns a task in the twin. -->
<launch>
  <arg name="out" default="runs/sim" description="The run's folder. The same one again resumes, also one that train started."/>
  <let name="robot" value="twin"/>
  <let name="port" value=""/>
  <let name="calibration" value=""/>
  <include file="$(dirname)/learn.launch.xml"/>
</launch>
