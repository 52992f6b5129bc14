<?xml version="1.0"?>
<!-- The SO-101 follower, in boxes. Joint frames and masses are the figures that TheRobotStudio/SO-ARM100
     publishes (Apache-2.0). The elbow stops at 1.45 rad, short of where its parts meet. Efforts and speeds
     are the 7.4 V STS3215's. URDF cannot express rotor inertia, so the twin adds it when loading. -->
<robot name="so101">
  <material name="print"><color rgba="0.95 0.78 0.2 1"/></material>
  <material name="dark"><color rgba="0.15 0.15 0.17 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="0.01372 -5e-05 0.03348"/>
      <mass value="0.147"/>
      <inertia ixx="0.00011469" iyy="0.00013612" izz="0.00013036" ixy="-4.6e-07" ixz="4.97e-06" iyz="1e-07"/>
    </inertial>
    <visual name="base">
      <origin xyz="0.0168 0 0.0336"/><geometry><box size="0.0956 0.1109 0.072"/></geometry><material name="print"/>
    </visual>
    <collision name="base">
      <origin xyz="0.0168 0 0.0336"/><geometry><box size="0.0956 0.1109 0.072"/></geometry>
    </collision>
  </link>

  <link name="shoulder_link">
    <inertial>
      <origin xyz="-0.03076 -2e-05 -0.02527"/>
      <mass value="0.1"/>
      <inertia ixx="8.376e-05" iyy="8.104e-05" izz="2.398e-05" ixy="8e-08" ixz="-1.16e-06" iyz="1.5e-07"/>
    </inertial>
    <visual name="shoulder">
      <origin xyz="-0.0192 0.0012 -0.0091"/><geometry><box size="0.0628 0.0551 0.1106"/></geometry><material name="print"/>
    </visual>
    <collision name="shoulder">
      <origin xyz="-0.0192 0.0012 -0.0091"/><geometry><box size="0.0628 0.0551 0.1106"/></geometry>
    </collision>
  </link>

  <link name="upper_arm_link">
    <inertial>
      <origin xyz="-0.08985 -0.00838 0.01841"/>
      <mass value="0.103"/>
      <inertia ixx="4.08e-05" iyy="0.00014732" izz="0.00014249" ixy="-1.978e-05" ixz="-4e-08" iyz="1e-08"/>
    </inertial>
    <visual name="beam">
      <origin xyz="-0.0591 -0.0003 0.0202"/><geometry><box size="0.1422 0.0245 0.0673"/></geometry><material name="print"/>
    </visual>
    <collision name="beam">
      <origin xyz="-0.0591 -0.0003 0.0202"/><geometry><box size="0.1422 0.0245 0.0673"/></geometry>
    </collision>
    <visual name="elbow_servo">
      <origin xyz="-0.1126 -0.0155 0.0183"/><geometry><box size="0.0248 0.0454 0.0396"/></geometry><material name="dark"/>
    </visual>
    <collision name="elbow_servo">
      <origin xyz="-0.1126 -0.0155 0.0183"/><geometry><box size="0.0248 0.0454 0.0396"/></geometry>
    </collision>
  </link>

  <link name="lower_arm_link">
    <inertial>
      <origin xyz="-0.09807 0.00324 0.01828"/>
      <mass value="0.104"/>
      <inertia ixx="2.874e-05" iyy="0.00015984" izz="0.00014529" ixy="7.41e-06" ixz="1.26e-06" iyz="-5e-08"/>
    </inertial>
    <visual name="lower_arm">
      <origin xyz="-0.0666 0.0034 0.0202"/><geometry><box size="0.1571 0.0369 0.0644"/></geometry><material name="print"/>
    </visual>
    <collision name="lower_arm">
      <origin xyz="-0.0666 0.0034 0.0202"/><geometry><box size="0.1571 0.0369 0.0644"/></geometry>
    </collision>
  </link>

  <link name="wrist_link">
    <inertial>
      <origin xyz="-0.0001 -0.03861 0.02812"/>
      <mass value="0.079"/>
      <inertia ixx="3.683e-05" iyy="2.539e-05" izz="2.1e-05" ixy="2e-08" ixz="-5e-08" iyz="3.64e-06"/>
    </inertial>
    <visual name="wrist">
      <origin xyz="-0.0022 -0.0269 0.0222"/><geometry><box size="0.0357 0.0778 0.0623"/></geometry><material name="print"/>
    </visual>
    <collision name="wrist">
      <origin xyz="-0.0022 -0.0269 0.0222"/><geometry><box size="0.0357 0.0778 0.0623"/></geometry>
    </collision>
  </link>

  <link name="gripper_link">
    <inertial>
      <origin xyz="0.00021 0.00025 -0.02519"/>
      <mass value="0.087"/>
      <inertia ixx="2.751e-05" iyy="4.337e-05" izz="3.451e-05" ixy="-3.4e-07" ixz="-5.74e-06" iyz="-5e-08"/>
    </inertial>
    <visual name="palm_servo">
      <origin xyz="-0.0024 -0.002 -0.018"/><geometry><box size="0.0656 0.052 0.038"/></geometry><material name="dark"/>
    </visual>
    <collision name="palm_servo">
      <origin xyz="-0.0024 -0.002 -0.018"/><geometry><box size="0.0656 0.052 0.038"/></geometry>
    </collision>
    <visual name="finger_root">
      <origin xyz="-0.0223 -0.0002 -0.051"/><geometry><box size="0.018 0.02 0.028"/></geometry><material name="print"/>
    </visual>
    <collision name="finger_root">
      <origin xyz="-0.0223 -0.0002 -0.051"/><geometry><box size="0.018 0.02 0.028"/></geometry>
    </collision>
    <visual name="finger_middle">
      <origin xyz="-0.0176 -0.0002 -0.075"/><geometry><box size="0.012 0.016 0.02"/></geometry><material name="print"/>
    </visual>
    <collision name="finger_middle">
      <origin xyz="-0.0176 -0.0002 -0.075"/><geometry><box size="0.012 0.016 0.02"/></geometry>
    </collision>
    <visual name="finger_second_pad">
      <origin xyz="-0.0139 -0.0002 -0.09"/><geometry><box size="0.008 0.013 0.01"/></geometry><material name="dark"/>
    </visual>
    <collision name="finger_second_pad">
      <origin xyz="-0.0139 -0.0002 -0.09"/><geometry><box size="0.008 0.013 0.01"/></geometry>
    </collision>
    <visual name="finger_tip_pad">
      <origin xyz="-0.0114 -0.0002 -0.0997"/><geometry><box size="0.007 0.009 0.0094"/></geometry><material name="dark"/>
    </visual>
    <collision name="finger_tip_pad">
      <origin xyz="-0.0114 -0.0002 -0.0997"/><geometry><box size="0.007 0.009 0.0094"/></geometry>
    </collision>
  </link>

  <link name="moving_jaw_so101_v1_link">
    <inertial>
      <origin xyz="-0.00157 -0.03002 0.01928"/>
      <mass value="0.012"/>
      <inertia ixx="6.61e-06" iyy="1.89e-06" izz="5.29e-06" ixy="-3.2e-07" ixz="-1e-08" iyz="-1.1e-07"/>
    </inertial>
    <visual name="jaw_hub">
      <origin xyz="0 -0.006 0.0189"/><geometry><box size="0.02 0.032 0.048"/></geometry><material name="print"/>
    </visual>
    <collision name="jaw_hub">
      <origin xyz="0 -0.006 0.0189"/><geometry><box size="0.02 0.032 0.048"/></geometry>
    </collision>
    <visual name="jaw_middle">
      <origin xyz="-0.0013 -0.042 0.0189"/><geometry><box size="0.014 0.04 0.017"/></geometry><material name="print"/>
    </visual>
    <collision name="jaw_middle">
      <origin xyz="-0.0013 -0.042 0.0189"/><geometry><box size="0.014 0.04 0.017"/></geometry>
    </collision>
    <visual name="jaw_second_pad">
      <origin xyz="-0.0053 -0.067 0.0189"/><geometry><box size="0.01 0.01 0.013"/></geometry><material name="dark"/>
    </visual>
    <collision name="jaw_second_pad">
      <origin xyz="-0.0053 -0.067 0.0189"/><geometry><box size="0.01 0.01 0.013"/></geometry>
    </collision>
    <visual name="jaw_tip_pad">
      <origin xyz="-0.0088 -0.077 0.0189"/><geometry><box size="0.007 0.01 0.009"/></geometry><material name="dark"/>
    </visual>
    <collision name="jaw_tip_pad">
      <origin xyz="-0.0088 -0.077 0.0189"/><geometry><box size="0.007 0.01 0.009"/></geometry>
    </collision>
  </link>

  <link name="gripper_frame_link">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="1e-06"/>
      <inertia ixx="1e-09" iyy="1e-09" izz="1e-09" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual name="tool_marker">
      <origin xyz="0.0035 0 0"/><geometry><box size="0.001 0.001 0.001"/></geometry><material name="print"/>
    </visual>
    <collision name="tool_marker">
      <origin xyz="0.0035 0 0"/><geometry><box size="0.001 0.001 0.001"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_pan" type="revolute">
    <parent link="base_link"/>
    <child link="shoulder_link"/>
    <origin xyz="0.0388353 0 0.0624" rpy="3.14159265 0 -3.14159265"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.91986" upper="1.91986" effort="1.91" velocity="5.45"/>
  </joint>

  <joint name="shoulder_lift" type="revolute">
    <parent link="shoulder_link"/>
    <child link="upper_arm_link"/>
    <origin xyz="-0.0303992 -0.0182778 -0.0542" rpy="-1.57079633 -1.57079633 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.74533" upper="1.74533" effort="1.91" velocity="5.45"/>
  </joint>

  <joint name="elbow_flex" type="revolute">
    <parent link="upper_arm_link"/>
    <child link="lower_arm_link"/>
    <origin xyz="-0.11257 -0.028 0" rpy="0 0 1.57079633"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.69" upper="1.45" effort="1.91" velocity="5.45"/>
  </joint>

  <joint name="wrist_flex" type="revolute">
    <parent link="lower_arm_link"/>
    <child link="wrist_link"/>
    <origin xyz="-0.1349 0.0052 0" rpy="0 0 -1.57079633"/>
    <axis xyz="0 0 1"/>
    <limit lower="-1.65806" upper="1.65806" effort="1.91" velocity="5.45"/>
  </joint>

  <joint name="wrist_roll" type="revolute">
    <parent link="wrist_link"/>
    <child link="gripper_link"/>
    <origin xyz="0 -0.0611 0.0181" rpy="1.57079633 0.0486795 3.14159265"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.74385" upper="2.84121" effort="1.91" velocity="5.45"/>
  </joint>

  <joint name="gripper" type="revolute">
    <parent link="gripper_link"/>
    <child link="moving_jaw_so101_v1_link"/>
    <origin xyz="0.0202 0.0188 -0.0234" rpy="1.57079633 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-0.174533" upper="1.74533" effort="1.91" velocity="5.45"/>
  </joint>

  <joint name="gripper_frame_joint" type="fixed">
    <parent link="gripper_link"/>
    <child link="gripper_frame_link"/>
    <origin xyz="-0.0079 -0.000218121 -0.0981274" rpy="0 3.14159265 0"/>
  </joint>
</robot>
