<?xml version="1.0"?>
<!-- What sim, robot and single_life share. An argument left empty is taken from config, or from the run that is being resumed. -->
<launch>
  <arg name="task" default="" description="relocate (the default), push, tabletop, or module:Id."/>
  <arg name="method" default="" description="medal (the default), forward-backward, another preset, or a .yaml file."/>
  <arg name="minutes" default="" description="The run's total in robot time, at which the graph ends. Without it, the run goes on until Ctrl-C."/>
  <arg name="steps" default="" description="The run's total in steps, in place of minutes."/>
  <arg name="until" default="" description="End at this local time, HH:MM."/>
  <arg name="stop_at_success" default="" description="End once success stays at this, from 0 to 1."/>
  <arg name="seed" default="" description="0 by default."/>
  <arg name="demos" default="" description="A file, a run's folder, or how many scripted demonstrations each way. 5, or on an arm demos.npz."/>
  <arg name="from" default="" description="A run whose weights and last successes to start with, such as one in the twin."/>
  <arg name="shift" default="" description="How the twin's world has changed, such as drift."/>
  <arg name="leader" default="" description="A leader arm's serial port."/>
  <arg name="config" default="" description="A YAML file of settings."/>
  <arg name="set" default="" description="Settings as KEY=VALUE, with spaces between them, such as device=cuda."/>

  <group>
    <include file="$(dirname)/graph.launch.xml"/>
    <node pkg="sparse_robot" exec="agent" name="agent" output="screen" respawn="true" respawn_delay="0.5" sigterm_timeout="60">
      <param name="out" value="$(var out)" type="str"/>
      <param name="task" value="$(var task)" type="str"/>
      <param name="method" value="$(var method)" type="str"/>
      <param name="minutes" value="$(var minutes)" type="str"/>
      <param name="steps" value="$(var steps)" type="str"/>
      <param name="seed" value="$(var seed)" type="str"/>
      <param name="demos" value="$(var demos)" type="str"/>
      <param name="start_from" value="$(var from)" type="str"/>
      <param name="shift" value="$(var shift)" type="str"/>
      <param name="single_life" value="$(var single_life false)" type="str"/>
      <param name="keep_going" value="$(var keep_going false)" type="str"/>
      <param name="until" value="$(var until)" type="str"/>
      <param name="stop_at_success" value="$(var stop_at_success)" type="str"/>
      <param name="robot" value="$(var robot)" type="str"/>
      <param name="port" value="$(var port)" type="str"/>
      <param name="calibration" value="$(var calibration)" type="str"/>
      <param name="leader" value="$(var leader)" type="str"/>
      <param name="config" value="$(var config)" type="str"/>
      <param name="set" value="$(var set)" type="str"/>
    </node>
    <node pkg="sparse_robot" exec="learner" name="learner" output="screen" respawn="true" respawn_delay="0.5" sigterm_timeout="60"/>
    <node pkg="sparse_robot" exec="classifier" name="classifier" output="screen" respawn="true" respawn_delay="0.5" sigterm_timeout="60"/>
  </group>
</launch>
