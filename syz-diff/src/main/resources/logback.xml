<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <!-- Messages quote guests and patches, so control characters are replaced. -->
      <pattern>%d{HH:mm:ss} %replace(%msg){'[\p{Cc}\p{Cf}&amp;&amp;[^\n\t]]', '?'}%n%nopex</pattern>
    </encoder>
  </appender>
  <logger name="syzdiff" level="INFO"/>
  <root level="ERROR">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
