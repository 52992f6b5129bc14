<?xml version="1.0"?>
<!-- Runs a trained policy with no learning: one attempt, unless asked for more. -->
<launch>
  <arg name="out" description="The folder of a trained run. It is not changed."/>
  <arg name="checkpoint" default="best" description="best or latest."/>
  <arg name="cycle" default="false" description="Undo the task and do it again, until Ctrl-C."/>
  <arg name="attempts" default="" description="Cycle for this many attempts."/>
  <arg name="minutes" default="" description="Cycle for this much robot time."/>
  <arg name="seed" default="0" description="Chooses the twin's start."/>
  <arg name="robot" default="" description="twin (the default) or so101."/>
  <arg name="port" default="" description="The arm's serial port, best by its name under /dev/serial/by-id."/>
  <arg name="calibration" default="" description="LeRobot's file. By default, the one that the servos match."/>
  <arg name="leader" default="" description="A leader arm's serial port."/>
  <arg name="config" default="" description="A YAML file, of which robot and rig are used."/>
  <arg name="set" default="" description="Settings under rig as KEY=VALUE, with spaces between them."/>

  <group>
    <include file="$(dirname)/graph.launch.xml"/>
    <node pkg="sparse_robot" exec="deploy" name="agent" output="screen" respawn="true" respawn_delay="0.5" sigterm_timeout="60">
      <param name="out" value="$(var out)" type="str"/>
      <param name="checkpoint" value="$(var checkpoint)" type="str"/>
      <param name="cycle" value="$(var cycle)" type="str"/>
      <param name="attempts" value="$(var attempts)" type="str"/>
      <param name="minutes" value="$(var minutes)" type="str"/>
      <param name="seed" value="$(var seed)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="port" value="$(var port)" type="str"/>
      <param name="calibration" value="$(var calibration)" type="str"/>
      <param name="leader" value="$(var leader)" type="str"/>
      <param name="config" value="$(var config)" type="str"/>
      <param name="set" value="$(var set)" type="str"/>
    </node>
  </group>
</launch>
