<?xml version="1.0"?>
<!-- Learns a task in the twin. An argument left empty is taken from config, or from the run that is being resumed. -->
<launch>
  <arg name="out" default="runs/sim" description="The run's folder. The same one again resumes, also one that train started."/>
  <arg name="task" default="" description="relocate (the default), push, tabletop, or module:Id."/>
  <arg name="method" default="" description="medal (the default), forward-backward, another preset, or a .yaml file."/>
  <arg name="minutes" default="" description="The run's total in robot time, at which the graph ends. Without it, the run goes on until Ctrl-C."/>
  <arg name="steps" default="" description="The run's total in steps, in place of minutes."/>
  <arg name="seed" default="" description="0 by default."/>
  <arg name="demos" default="" description="A file, a run's folder, or how many scripted demonstrations each way. 5 by default."/>
  <arg name="config" default="" description="A YAML file of settings."/>
  <arg name="set" default="" description="Settings as KEY=VALUE, with spaces between them, such as device=cuda."/>

  <group>
    <include file="$(dirname)/graph.launch.xml"/>
    <node pkg="sparse_robot" exec="agent" name="agent" output="screen" respawn="true" respawn_delay="0.5">
      <param name="out" value="$(var out)" type="str"/>
      <param name="task" value="$(var task)" type="str"/>
      <param name="method" value="$(var method)" type="str"/>
      <param name="minutes" value="$(var minutes)" type="str"/>
      <param name="steps" value="$(var steps)" type="str"/>
      <param name="seed" value="$(var seed)" type="str"/>
      <param name="demos" value="$(var demos)" type="str"/>
      <param name="config" value="$(var config)" type="str"/>
      <param name="set" value="$(var set)" type="str"/>
    </node>
    <node pkg="sparse_robot" exec="learner" name="learner" output="screen" respawn="true" respawn_delay="0.5" sigterm_timeout="60"/>
    <node pkg="sparse_robot" exec="classifier" name="classifier" output="screen" respawn="true" respawn_delay="0.5"/>
  </group>
</launch>
