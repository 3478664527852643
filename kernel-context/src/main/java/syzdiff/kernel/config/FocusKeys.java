package syzdiff.kernel.config;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import syzdiff.patchfocus.focus.AreaFilter;

/** Reads {@code experimental.focus_areas} and its older form, {@code cover_filter}. */
final class FocusKeys {
  private FocusKeys() {}

  static List<AreaFilter> read(Section root, Section experimental) {
    List<AreaFilter> areas = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Section area : experimental.sections("focus_areas")) {
      String name = area.text("name", "area " + (areas.size() + 1));
      if (!names.add(name)) {
        area.problem("name", "another area is called \"" + name + "\" too");
      }
      areas.add(filter(name, area.positive("weight", 1), area.section("filter")));
      area.rejectOtherKeys();
    }
    if (areas.stream().filter(FocusKeys::isEmpty).count() > 1) {
      experimental.problem("focus_areas", "only one area may have an empty filter");
    }
    AreaFilter old = filter("filtered", 1, root.section("cover_filter"));
    if (isEmpty(old)) {
      return List.copyOf(areas);
    }
    if (!areas.isEmpty()) {
      root.problem("cover_filter", "cannot be combined with focus_areas; make it one of them");
    }
    return List.of(old);
  }

  private static AreaFilter filter(String name, double weight, Section filter) {
    AreaFilter area =
        new AreaFilter(
            name,
            weight,
            filter.regexes("files"),
            filter.regexes("functions"),
            filter.existingPaths("pcs"));
    filter.rejectOtherKeys();
    return area;
  }

  private static boolean isEmpty(AreaFilter area) {
    return area.files().isEmpty() && area.functions().isEmpty() && area.pcFiles().isEmpty();
  }
}
