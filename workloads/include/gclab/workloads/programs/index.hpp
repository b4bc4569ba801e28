// An inverted index of the latest documents of a stream, searched as it changes. Index.java is its
// twin.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include <gclab/workloads/programs/library/deques.hpp>
#include <gclab/workloads/programs/library/hash_maps.hpp>

namespace gclab::programs {

template <class M>
class Index {
 public:
  static Workload describe() {
    return {"index",
            "a text index of the latest documents: hash chains, growing arrays, short strings",
            {{"documents", 7'000, 1, 10'000'000, "in the index, of 100 words on average"},
             {"ops", 50'000, 0, max_operations, "further documents, each with a search"}},
            [](const Arguments& given) {
              // Fewer documents share fewer of their terms.
              const auto documents = static_cast<double>(given.at("documents"));
              return 9'000 * documents + 6'000 * std::min(documents, 2'000.0);
            }};
  }

  Index(M& model, const Member& member)
      : m_(model),
        documents_(member.count("documents")),
        ops_(member.count("ops")),
        random_(member.random()) {}

  std::uint64_t run() {
    terms_ = maps_.make();
    window_ = m_.template make_array<FieldIn<M, Document>>(documents_);
    std::uint64_t sum = 0;
    for (std::size_t id = 0; id < documents_ + ops_; ++id) {
      if (id >= documents_) remove(m_.load(window_->at(id % documents_)));
      const DocumentRef document = add(id);
      m_.store(window_->at(id % documents_), document);
      sum = mix(sum, search(zipf_below(random_, vocabulary)));
    }
    maps_.for_each_value(terms_, [&](TermRef term) {
      sum += std::uint64_t{strings_.hash(m_.load(term->word))} * m_.load(term->postings)->size;
    });
    return sum;
  }

 private:
  static constexpr std::size_t vocabulary = 1 << 20;
  static constexpr std::size_t hits_per_search = 10;

  using String = StringIn<M>;
  struct Posting;
  using Postings = typename Deques<M, Posting>::Deque;
  struct Document {
    FieldIn<M, String> text;
    FieldIn<M, Postings> postings;
    std::uint64_t id;
  };
  struct Term {
    FieldIn<M, String> word;
    FieldIn<M, Postings> postings;  // the oldest document's first
  };
  // Where a term stands in a document.
  struct Posting {
    FieldIn<M, Term> term;
    FieldIn<M, Document> document;
    FieldIn<M, BytesIn<M>> positions;
    std::uint32_t count;
  };
  using DocumentRef = RefIn<M, Document>;
  using TermRef = RefIn<M, Term>;
  using PostingRef = RefIn<M, Posting>;

  // A space follows each word.
  RefIn<M, String> write_text() {
    draft_.clear();
    for (std::size_t words = 20 + random_.below(161); words > 0; --words) {
      append_word(draft_, zipf_below(random_, vocabulary));
      draft_ += ' ';
    }
    return strings_.make(draft_);
  }

  DocumentRef add(std::uint64_t id) {
    const RootIn<M, String> text{m_, write_text()};
    const auto postings = deques_.make(16);
    const RootIn<M, Document> document{m_, m_.make(document_, text.get(), postings, id)};
    std::uint8_t position = 0;
    for (std::size_t begin = 0; begin < strings_.view(text.get()).size();) {
      const std::size_t end = strings_.view(text.get()).find(' ', begin);
      const TermRef term = term_for(strings_.substring(text.get(), begin, end));
      add_position(posting_for(term, document), position++);
      begin = end + 1;
    }
    return document.get();
  }

  TermRef term_for(RefIn<M, String> token) {
    if (const TermRef known = maps_.find(terms_.get(), token)) {
      strings_.release(token);
      return known;
    }
    const RootIn<M, String> word{m_, token};
    const auto postings = deques_.make(2);
    const RootIn<M, Term> term{m_, m_.make(term_, word.get(), postings)};
    maps_.insert(terms_.get(), word.get(), term.get());
    return term.get();
  }

  PostingRef posting_for(TermRef term, const RootIn<M, Document>& document) {
    if (const auto postings = m_.load(term->postings); postings->size != 0) {
      const PostingRef last = deques_.at(postings, postings->size - 1);
      if (m_.load(last->document) == document.get()) return last;
    }
    const auto positions = m_.template make_array<std::uint8_t>(2, term);
    const RootIn<M, Posting> posting{m_, m_.make(posting_, term, document.get(), positions)};
    deques_.push_back(m_.load(m_.load(posting->term)->postings), posting.get());
    deques_.push_back(m_.load(document->postings), posting.get());
    return posting.get();
  }

  void add_position(PostingRef posting, std::uint8_t position) {
    const std::size_t count = posting->count++;
    if (count == m_.load(posting->positions)->size()) {
      const auto longer = m_.template make_array<std::uint8_t>(2 * count, posting);
      std::copy_n(m_.load(posting->positions)->begin(), count, longer->begin());
      m_.release(m_.load(posting->positions));
      m_.store(posting->positions, longer);
    }
    m_.load(posting->positions)->at(count) = position;
  }

  // It is the oldest, so its postings are the first of their terms.
  void remove(DocumentRef document) {
    const auto postings = m_.load(document->postings);
    for (std::size_t i = 0; i < postings->size; ++i) {
      const PostingRef posting = deques_.at(postings, i);
      const TermRef term = m_.load(posting->term);
      deques_.pop_front(m_.load(term->postings));
      if (m_.load(term->postings)->size == 0) forget(term);
      m_.release(m_.load(posting->positions));
      m_.release(posting);
    }
    deques_.release(postings);
    strings_.release(m_.load(document->text));
    m_.release(document);
  }

  void forget(TermRef term) {
    maps_.erase(terms_.get(), m_.load(term->word));
    strings_.release(m_.load(term->word));
    deques_.release(m_.load(term->postings));
    m_.release(term);
  }

  // Sums up the latest documents that hold a word, and its last place in each.
  std::uint64_t search(std::size_t number) {
    const auto word = strings_.word(number);
    const TermRef term = maps_.find(terms_.get(), word);
    strings_.release(word);
    if (!term) return 0;
    const auto postings = m_.load(term->postings);
    std::uint64_t sum = 0;
    for (std::size_t age = 1; age <= hits_per_search && age <= postings->size; ++age) {
      const PostingRef hit = deques_.at(postings, postings->size - age);
      sum = mix(sum, m_.load(hit->document)->id + m_.load(hit->positions)->at(hit->count - 1));
    }
    return sum;
  }

  M& m_;
  const std::size_t documents_;
  const std::size_t ops_;
  Random random_;
  std::string draft_;
  const TypeIn<M, Document> document_ =
      m_.template define<Document>("Document", {"text", "postings"});
  const TypeIn<M, Term> term_ = m_.template define<Term>("Term", {"word", "postings"});
  const TypeIn<M, Posting> posting_ =
      m_.template define<Posting>("Posting", {"term", "document", "positions"});
  Strings<M> strings_{m_};
  Deques<M, Posting> deques_{m_};
  HashMaps<M, Term> maps_{m_, strings_};
  RootIn<M, typename HashMaps<M, Term>::Map> terms_{m_};
  RootIn<M, RefsIn<M, Document>> window_{m_};  // a document lies at its id, modulo the size
};

}  // namespace gclab::programs
