package syzdiff.app.report;

import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import org.jspecify.annotations.Nullable;
import syzdiff.app.result.RunResult;
import syzdiff.app.text.PlainText;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Status;

/** JUnit XML: one case for the verdict, and one for each finding. */
final class JunitReport {
  private record Case(String kind, String name, @Nullable String outcome, String message) {}

  private JunitReport() {}

  static String of(RunResult result) {
    List<Case> cases = new ArrayList<>();
    String outcome =
        switch (result.verdict()) {
          case CLEAN -> null;
          case ERROR -> "error";
          case REGRESSION, ATTENTION -> "failure";
        };
    cases.add(
        new Case(
            "verdict",
            "the patch breaks nothing",
            outcome,
            result.verdict().label() + ": " + result.reason()));
    for (Finding finding : result.findings()) {
      boolean old = finding.status() == Status.AFFECTS_BOTH || finding.status() == Status.BASE_ONLY;
      cases.add(
          new Case(
              finding.status().label(),
              finding.title(),
              old ? "skipped" : "failure",
              String.join(" ", Phrases.evidence(result, finding))));
    }
    StringWriter text = new StringWriter();
    try {
      write(XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text), result, cases);
    } catch (XMLStreamException e) {
      throw new IllegalStateException("writing to a string failed", e);
    }
    return text + "\n";
  }

  private static void write(XMLStreamWriter xml, RunResult result, List<Case> cases)
      throws XMLStreamException {
    xml.writeStartDocument("UTF-8", "1.0");
    xml.writeStartElement("testsuites");
    xml.writeStartElement("testsuite");
    xml.writeAttribute("name", "syz-diff");
    xml.writeAttribute("tests", String.valueOf(cases.size()));
    xml.writeAttribute("failures", count(cases, "failure"));
    xml.writeAttribute("errors", count(cases, "error"));
    xml.writeAttribute("skipped", count(cases, "skipped"));
    xml.writeAttribute("time", String.valueOf(result.stats().seconds()));
    for (Case each : cases) {
      xml.writeCharacters("\n");
      xml.writeStartElement("testcase");
      xml.writeAttribute("classname", "syz-diff." + each.kind());
      xml.writeAttribute("name", PlainText.line(each.name()));
      if (each.outcome() != null) {
        xml.writeStartElement(each.outcome());
        xml.writeAttribute("message", PlainText.line(each.message()));
        xml.writeCharacters(PlainText.line(each.message()));
        xml.writeEndElement();
      }
      xml.writeEndElement();
    }
    xml.writeCharacters("\n");
    xml.writeStartElement("system-out");
    xml.writeCharacters(Summary.of(result));
    xml.writeEndDocument();
    xml.close();
  }

  private static String count(List<Case> cases, String outcome) {
    return String.valueOf(cases.stream().filter(each -> outcome.equals(each.outcome())).count());
  }
}
