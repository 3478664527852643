<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>syzdiff</groupId>
    <artifactId>parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>fuzzer</artifactId>
  <description>Request queues, signal, the corpus and the fuzzing jobs.</description>

  <dependencies>
    <dependency>
      <groupId>syzdiff</groupId>
      <artifactId>executor</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>syzdiff</groupId>
      <artifactId>patchfocus</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
