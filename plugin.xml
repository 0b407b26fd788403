<library path=".">
  <class name="Panel" type="ddl_ros.ui.panel.plugin.PanelPlugin" base_class_type="rqt_gui_py::Plugin">
    <description>Demonstrate, run and critique: a whole teaching session in one window.</description>
    <qtgui>
      <group>
        <label>Robot Tools</label>
        <icon type="theme">folder</icon>
      </group>
      <label>Teaching Panel</label>
      <icon type="theme">input-gaming</icon>
      <statustip>Teach a robot by demonstration and critique.</statustip>
    </qtgui>
  </class>
</library>
