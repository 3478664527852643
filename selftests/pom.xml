<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>syzdiff</groupId>
    <artifactId>parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>selftests</artifactId>
  <description>Seed programs, recorded from the kernel tree's own tests.</description>

  <dependencies>
    <dependency>
      <groupId>syzdiff</groupId>
      <artifactId>kernel-build</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>syzdiff</groupId>
      <artifactId>kernel-context</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
  </dependencies>
</project>
