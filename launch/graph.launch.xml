<?xml version="1.0"?>
<!-- What every graph has. The other launch files include this inside a group, and add their own nodes. -->
<launch>
  <arg name="speed" default="1" description="Of the twin, in multiples of real time. 0 is lockstep with the learner."/>
  <arg name="gui" default="false" description="Show the twin in a window."/>
  <arg name="namespace" default="" description="For every node, topic and service. Each graph on a machine needs its own."/>
  <arg name="network" default="false" description="Let other machines see the graph, and move the arm."/>

  <push_ros_namespace namespace="/$(var namespace)"/>
  <set_env name="SPARSE_ROBOT_NETWORK" value="$(var network)"/>
  <set_env name="SPARSE_ROBOT_SESSION" value="$(log_dir)/$(anon sparse_robot)"/>
  <set_env name="SPARSE_ROBOT_LAUNCHER" value="$(eval 'os.getpid()' os)"/>
  <set_env name="RCUTILS_CONSOLE_OUTPUT_FORMAT" value="$(env RCUTILS_CONSOLE_OUTPUT_FORMAT '{severity}: {message}')"/>
  <set_env name="OPENBLAS_NUM_THREADS" value="1"/>

  <executable cmd="$(exec-in-pkg wait_for_end sparse_robot)" name="wait_for_end" output="screen" on_exit="shutdown"/>
  <node pkg="sparse_robot" exec="arm" name="arm" output="screen" respawn="true" respawn_delay="0.5" sigterm_timeout="60">
    <param name="speed" value="$(var speed)" type="str"/>
    <param name="gui" value="$(var gui)" type="str"/>
  </node>
  <node pkg="sparse_robot" exec="advice" name="advice" output="screen" respawn="true" respawn_delay="0.5" sigterm_timeout="60"/>
  <node pkg="sparse_robot" exec="camera" name="camera" output="screen" respawn="true" respawn_delay="0.5" sigterm_timeout="60"/>
</launch>
