<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>syzdiff</groupId>
    <artifactId>parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>describe</artifactId>
  <description>System call descriptions, inferred from the patched kernel.</description>

  <dependencies>
    <dependency>
      <groupId>syzdiff</groupId>
      <artifactId>cache</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>syzdiff</groupId>
      <artifactId>patchfocus</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
