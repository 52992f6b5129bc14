<?xml version="1.0"?>
<!-- One life in a changed world, with no reset: in the twin, or with robot:=so101 on an arm. -->
<launch>
  <arg name="from" description="The run whose weights and experience to start with. It is not changed."/>
  <arg name="out" default="runs/life" description="The life's folder. The same one again resumes."/>
  <arg name="method" default="" description="qwale (the default), familiarity, fine-tune or frozen."/>
  <arg name="keep_going" default="false" description="Go on after the first success."/>
  <arg name="robot" default="" description="twin (the default) or so101."/>
  <arg name="port" default="" description="The arm's serial port. By default, the one in rig.yaml."/>
  <arg name="calibration" default="" description="LeRobot's file. By default, the one that the servos match."/>
  <let name="single_life" value="true"/>
  <include file="$(dirname)/learn.launch.xml"/>
</launch>
