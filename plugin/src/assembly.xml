<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>plugin</id>
  <formats><format>zip</format></formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <files>
    <file><source>${project.build.directory}/${project.build.finalName}.jar</source></file>
    <file>
      <source>src/plugin-descriptor.properties</source>
      <filtered>true</filtered>
    </file>
    <file><source>src/${policy}</source></file>
  </files>
</assembly>
