package jtid.cli.report;

import java.util.List;
import java.util.Locale;
import jtid.cli.console.Resources;
import jtid.cli.console.TerminalText;

/** One page that needs no script and no other file. */
final class HtmlPage {
  private final StringBuilder html = new StringBuilder();

  private HtmlPage() {}

  static String render(Report report) {
    HtmlPage page = new HtmlPage();
    page.document(report);
    return page.html.toString();
  }

  private void document(Report report) {
    html.append(
        """
        <!DOCTYPE html>
        <html lang="en">
        <head>
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
        """);
    element("title", "", report.title);
    html.append("<style>\n")
        .append(Resources.text(HtmlPage.class, "report.css"))
        .append("</style>\n</head>\n<body>\n");
    element("h1", "", report.title);
    report.problems.forEach(problem -> element("p", "problem", "Incomplete: " + problem));
    report.summaries.forEach(this::section);
    report.details.forEach(this::section);
    html.append("<section>\n<h2>Settings and hardware</h2>\n<dl>\n");
    report.facts.forEach(
        (name, value) -> {
          element("dt", "", name);
          element("dd", "", value);
        });
    html.append("</dl>\n</section>\n</body>\n</html>\n");
  }

  private void section(Section section) {
    html.append("<section>\n");
    if (!section.title.isEmpty()) {
      element("h2", "", section.title);
    }
    if (!section.rows.isEmpty()) {
      html.append("<div class=\"scroll\"><table>\n");
      row(section, "th", section.headings);
      section.rows.forEach(cells -> row(section, "td", cells));
      html.append("</table></div>\n");
    }
    section.notes.forEach(note -> element("p", "", note));
    section.charts.stream().filter(chart -> !chart.bars.isEmpty()).forEach(this::chart);
    section.lineCharts.forEach(chart -> html.append(chart.html()));
    html.append("</section>\n");
  }

  private void row(Section section, String tag, List<String> cells) {
    html.append("<tr>");
    for (int column = 0; column < cells.size(); column++) {
      element(tag, section.holdsFigures(column) ? "figure" : "", cells.get(column));
    }
    html.append("</tr>\n");
  }

  private void chart(Chart chart) {
    html.append("<figure>\n");
    element("figcaption", "", chart.title);
    for (int i = 0; chart.series.size() > 1 && i < chart.series.size(); i++) {
      element("span", "key series" + i, chart.series.get(i));
    }
    double longest = chart.bars.stream().mapToDouble(Chart.Bar::total).max().orElse(0);
    html.append("<div class=\"bars\">\n");
    for (Chart.Bar bar : chart.bars) {
      element("span", "", bar.label());
      html.append("<span class=\"bar\">");
      for (int i = 0; i < bar.values().size() && longest > 0; i++) {
        double value = bar.values().get(i);
        String tip = escape(chart.series.get(i) + ": " + chart.unit.apply(value));
        html.append(
            String.format(
                Locale.ROOT,
                "<span class=\"series%d\" style=\"width:%.2f%%\" title=\"%s\"></span>",
                i,
                100 * value / longest,
                tip));
      }
      html.append("</span>");
      element("span", "figure", chart.unit.apply(bar.total()));
    }
    html.append("</div>\n</figure>\n");
  }

  private void element(String tag, String style, String text) {
    String attributes = style.isEmpty() ? "" : " class=\"" + style + "\"";
    html.append("<%s%s>%s</%s>\n".formatted(tag, attributes, escape(text), tag));
  }

  static String escape(String text) {
    return TerminalText.printable(text)
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }
}
