import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** The twin of gclab's workload index. */
final class Index {
  static final class Document {
    final String text;
    final List<Posting> postings = new ArrayList<>(16);
    final long id;

    Document(String text, long id) { this.text = text; this.id = id; }
  }

  static final class Term {
    final String word;
    final ArrayDeque<Posting> postings = new ArrayDeque<>(2);

    Term(String word) { this.word = word; }

    Posting postingFor(Document document) {
      Posting posting = postings.peekLast();
      if (posting == null || posting.document != document) {
        posting = new Posting(this, document);
        postings.addLast(posting);
        document.postings.add(posting);
      }
      return posting;
    }
  }

  static final class Posting {
    final Term term;
    final Document document;
    byte[] positions = new byte[2];
    int count;

    Posting(Term term, Document document) { this.term = term; this.document = document; }

    void add(int position) {
      if (count == positions.length) positions = Arrays.copyOf(positions, 2 * count);
      positions[count++] = (byte) position;
    }
  }

  private static final int VOCABULARY = 1 << 20;
  private static final int HITS_PER_SEARCH = 10;

  private final Workloads.Random random;
  private final Words words = new Words();
  private final StringBuilder draft = new StringBuilder();
  private final Map<String, Term> terms = new HashMap<>();

  Index(Workloads.Random random) { this.random = random; }

  long run(int documents, long ops) {
    Document[] window = new Document[documents];
    long sum = 0;
    for (long id = 0; id < documents + ops; id++) {
      int place = (int) (id % documents);
      if (id >= documents) remove(window[place]);
      window[place] = add(id);
      sum = Workloads.mix(sum, search(words.get(Words.zipfBelow(random, VOCABULARY))));
    }
    for (Term term : terms.values()) {
      sum += Integer.toUnsignedLong(term.word.hashCode()) * term.postings.size();
    }
    return sum;
  }

  private String writeText() {
    draft.setLength(0);
    for (int count = 20 + random.below(161); count > 0; count--) {
      Words.append(draft, Words.zipfBelow(random, VOCABULARY)).append(' ');
    }
    return draft.toString();
  }

  private Document add(long id) {
    String text = writeText();
    Document document = new Document(text, id);
    for (int begin = 0, position = 0; begin < text.length(); position++) {
      int end = text.indexOf(' ', begin);
      Term term = terms.computeIfAbsent(text.substring(begin, end), Term::new);
      term.postingFor(document).add(position);
      begin = end + 1;
    }
    return document;
  }

  private void remove(Document document) {
    for (Posting posting : document.postings) {
      Term term = posting.term;
      term.postings.removeFirst();
      if (term.postings.isEmpty()) terms.remove(term.word);
    }
  }

  private long search(String word) {
    Term term = terms.get(word);
    if (term == null) return 0;
    long sum = 0;
    Iterator<Posting> hits = term.postings.descendingIterator();
    for (int i = 0; i < HITS_PER_SEARCH && hits.hasNext(); i++) {
      Posting hit = hits.next();
      sum = Workloads.mix(sum, hit.document.id + Byte.toUnsignedInt(hit.positions[hit.count - 1]));
    }
    return sum;
  }
}
