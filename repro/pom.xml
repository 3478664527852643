<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>syzdiff</groupId>
    <artifactId>parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>repro</artifactId>
  <description>Reproduction, the check on base, and behaviour changes.</description>

  <dependencies>
    <dependency>
      <groupId>syzdiff</groupId>
      <artifactId>kernel-context</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>syzdiff</groupId>
      <artifactId>kernel-build</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
  </dependencies>
</project>
