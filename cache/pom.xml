<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>syzdiff</groupId>
    <artifactId>parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>cache</artifactId>
  <description>The cache that runs share: its folders, locks and eviction.</description>

  <dependencies>
    <dependency>
      <groupId>syzdiff</groupId>
      <artifactId>prog</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
