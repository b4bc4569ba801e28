import java.util.Map;
import java.util.TreeMap;

/** The twin of gclab's workload dictionary. */
final class Dictionary {
  static final class Sense {
    final String text;
    final Sense next;

    Sense(String text, Sense next) { this.text = text; this.next = next; }
  }

  static final class Article {
    final String headword;
    Sense senses;
    Article older, newer;
    int reads;

    Article(String headword) { this.headword = headword; }

    void join(Article ring) {
      older = ring.older;
      newer = ring;
      older.newer = this;
      ring.older = this;
    }

    void leaveRing() {
      older.newer = newer;
      newer.older = older;
    }
  }

  private final Workloads.Random random;
  private final Words words = new Words();
  private final String prose;
  private final TreeMap<String, Article> articles = new TreeMap<>();
  private final Article ring = new Article(null);
  private long sum;

  Dictionary(Workloads.Random random) {
    this.random = random;
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < 1000; i++) Words.append(text, i).append(' ');
    prose = text.toString();
    ring.older = ring.newer = ring;
  }

  long run(int size, long ops) {
    int vocabulary = 2 * size;
    for (int number = 0; number < vocabulary; number++) {
      if (random.below(2) == 0) define(words.get(number));
    }
    for (long op = 0; op < ops; op++) {
      switch (random.below(4)) {
        case 0: define(words.get(random.below(vocabulary))); break;
        case 1: remove(words.get(random.below(vocabulary))); break;
        default: lookUp(words.get(Words.zipfBelow(random, vocabulary)));
      }
    }
    return checksum();
  }

  private void define(String word) {
    Article article = articles.get(word);
    if (article != null) {
      article.leaveRing();
    } else {
      article = new Article(word);
      articles.put(word, article);
    }
    article.senses = writeSenses();
    article.join(ring);
  }

  private Sense writeSenses() {
    Sense senses = null;
    for (int count = 1 + random.below(5); count > 0; count--) {
      int length = 16 + random.below(160);
      int begin = random.below(prose.length() - length);
      String text = prose.substring(begin, begin + length);
      senses = new Sense(text, senses);
    }
    return senses;
  }

  private void remove(String word) {
    Article article = articles.remove(word);
    if (article != null) article.leaveRing();
  }

  private void lookUp(String word) {
    String page = word;
    Map.Entry<String, Article> nearest = articles.ceilingEntry(word);
    if (nearest != null) {
      Article article = nearest.getValue();
      article.reads++;
      article.leaveRing();
      article.join(ring);
      for (Sense sense = article.senses; sense != null; sense = sense.next) {
        page = page.concat(sense.text);
      }
    }
    sum = Workloads.mix(sum, page.length() + page.charAt(page.length() / 2));
  }

  private long checksum() {
    for (Article article : articles.values()) {
      sum = Workloads.mix(sum, Integer.toUnsignedLong(article.headword.hashCode()));
      sum = Workloads.mix(sum, Integer.toUnsignedLong(article.older.reads));
      for (Sense sense = article.senses; sense != null; sense = sense.next) {
        sum = Workloads.mix(sum, sense.text.length());
      }
    }
    return sum;
  }
}
