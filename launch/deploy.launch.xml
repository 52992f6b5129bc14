<?xml version="1.0"?>
<!-- Runs a trained policy in the twin with no learning: one attempt, unless asked for more. -->
<launch>
  <arg name="out" description="The folder of a trained run. It is not changed."/>
  <arg name="checkpoint" default="best" description="best or latest."/>
  <arg name="cycle" default="false" description="Undo the task and do it again, until Ctrl-C."/>
  <arg name="attempts" default="" description="Cycle for this many attempts."/>
  <arg name="minutes" default="" description="Cycle for this much robot time."/>
  <arg name="seed" default="0" description="Chooses the twin's start."/>

  <group>
    <include file="$(dirname)/graph.launch.xml"/>
    <node pkg="sparse_robot" exec="deploy" name="agent" output="screen" respawn="true" respawn_delay="0.5">
      <param name="out" value="$(var out)" type="str"/>
      <param name="checkpoint" value="$(var checkpoint)" type="str"/>
      <param name="cycle" value="$(var cycle)" type="str"/>
      <param name="attempts" value="$(var attempts)" type="str"/>
      <param name="minutes" value="$(var minutes)" type="str"/>
      <param name="seed" value="$(var seed)" type="str"/>
    </node>
  </group>
</launch>
