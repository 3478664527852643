package syzdiff.patchfocus.guards;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.source.SourceTree;

class GuardChangesTest {
  /** A semicolon ends a line, and "~" starts one that is indented. */
  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      textBlock =
          """
          if (a || b) ~return -1; => if (a) ~return -1; => b is true
          if (a || b) ~return -1; => if (a && b) ~return -1; => a is true, b is true
          if (a) ~return -1; => if (a || b) ~return -1; => ''
          if (a) ~return -1; => if (!a) ~return -1; => a is true
          if (a >= 8) ~return -1; => if (a > 8) ~return -1; => a >= 8 is true
          if (a >= 8) ~return -1; => if (unlikely(!(8 > a))) ~goto out; => ''
          if (p == NULL) ~return -1; => if (!p) ~return -1; => ''
          if (a) ~return -1; => if (b) { ~if (a) ~~return -1; } => a is true
          if (a && b) ~return -1; => bool bad = b && a; if (bad) ~return -1; => ''
          if (a) ~work(); => if (a && b) ~work(); => a is true
          if (a || b) ~work(); => if (a) ~work(); => b is true
          p = find(); if (!p) ~work(); => p = find(); if (!b && !p) ~work(); => p is false
          if (a) ~work(); => if (b) ~work(); => a is true, a is false
          if (a) ~work(); => work(); => a is false
          if (a) ~work(); => if (!a) ~return 0; work(); => ''
          if (a) ~e = -1; else ~e = work(); => e = work(); => a is true
          if (a) ~return work(); return -1; => return work(); => a is false
          e = may(); if (e) ~return e; => e = work(); if (e != 0) ~goto out; => e is true
          e = may(a); if (e < 0) ~return e; => if (may(a) < 0) ~return -1; => ''
          e = may(a); if (e < 0) ~return e; => return may(a); => ''
          if (may(READ)) ~return -1; => if (may(WRITE)) ~return -1; => may(READ) is true
          if (a->size > 4) ~return -1; => if (a->count > 4) ~return -1; => a->size > 4 is true
          if (old > 4) ~return -1; => if (renamed > 4) ~return -1; => ''
          p = make(); if (!p) ~return -1; => work(); => ''
          p = make(); if (!p) ~return -1; => p = make(); => p is false
          if (WARN_ON(a)) ~return -1; => work(); => ''
          if (a) ~pr_debug(); => work(); => ''
          a = min(a, 4); => work(); => a bound that needs no branch
          a = min(a, 4); => a = min_t(int, a, 4); => ''
          """)
  void baseMustGoTheWaysThatThePatchTreatsOtherwise(String before, String after, String ways) {
    assertThat(required(function("f", before), function("f", after))).isEqualTo(ways);
  }

  @Test
  void aCheckMayMoveIntoAHelperUnderOtherNames() {
    String before = function("f", "if (a->size > MAX || !a->data) ~return -1;");
    String caller = function("f", "e = check(a->size, a->data); if (e) ~return e;");

    assertThat(required(before, caller + function("check", "if (size > MAX || !data) ~return -1;")))
        .isEmpty();
    assertThat(required(before, caller + function("check", "return size <= MAX && data;")))
        .isEmpty();
    assertThat(required(before, caller + function("check", "if (size > MAX) ~return -1;")))
        .isEqualTo("a->data is false");
  }

  @Test
  void theSameCheckInAnUnrelatedFunctionIsNoReplacement() {
    String check = "if (a > 4) ~return -1;";

    assertThat(required(function("f", check), function("f", "work();") + function("g", check)))
        .isEqualTo("a > 4 is true");
  }

  @Test
  void theChecksOfADeletedFunctionGoWithIt() {
    assertThat(required(function("f", "if (a > 4) ~return -1;"), function("g", "work();")))
        .isEmpty();
  }

  private static String function(String name, String body) {
    String lines = body.replace("; ", ";\n\t").replace(" ~", "\n\t~").replace("~", "\t");
    return "int %s(int a, int b)\n{\n\tchar *p;\n\t%s\n}\n".formatted(name, lines);
  }

  private static String required(String before, String after) {
    return GuardChanges.between(whollyEdited(before), whollyEdited(after), Map.of()).stream()
        .flatMap(check ->
            switch (check) {
              case ChangedCheck.Branching branching ->
                  branching.ways().stream().map(ChangedCheck.Way::text);
              case ChangedCheck.Branchless branchless -> Stream.of(branchless.what());
              case ChangedCheck.Excused excused -> Stream.empty();
            })
        .collect(Collectors.joining(", "));
  }

  private static List<EditedFunction> whollyEdited(String text) {
    List<String> lines = text.lines().toList();
    return EditedFunction.of(
        Map.of(
            "a.c",
            IntStream.range(0, lines.size())
                .mapToObj(index -> new ChangedLine(index + 1, lines.get(index), true))
                .toList()),
        new SourceTree(Path.of("absent")).with(Map.of("a.c", lines)));
  }
}
