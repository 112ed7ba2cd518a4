<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED for the demo. These are not real papers, PMIDs or findings. -->
<PubmedArticleSet>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">999999001</PMID>
      <Article>
        <Journal>
          <JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue>
          <Title>Invented Examples</Title>
        </Journal>
        <ArticleTitle>Pneumonitis during amiodarone therapy: an invented case report.</ArticleTitle>
        <Abstract>
          <AbstractText Label="CASE">A 71-year-old man took amiodarone for atrial fibrillation. He was admitted with amiodarone-induced interstitial pneumonitis, which improved with prednisolone.</AbstractText>
          <AbstractText Label="CONCLUSION">Amiodarone may also cause thyrotoxicosis.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">999999002</PMID>
      <Article>
        <Journal>
          <JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue>
          <Title>Invented Examples</Title>
        </Journal>
        <ArticleTitle>An invented trial of two antibiotics.</ArticleTitle>
        <Abstract>
          <AbstractText Label="RESULTS">Vancomycin caused acute renal failure in four patients. Linezolid did not cause thrombocytopenia. Both drugs were effective against pneumonia.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">999999003</PMID>
      <Article>
        <Journal>
          <JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue>
          <Title>Invented Examples</Title>
        </Journal>
        <ArticleTitle>An invented survey of farms.</ArticleTitle>
        <Abstract>
          <AbstractText><i>Campylobacter jejuni</i> was isolated from broiler chickens in Denmark. <i>Escherichia coli</i> was not detected in drinking water.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">999999004</PMID>
      <Article>
        <Journal>
          <JournalIssue><PubDate><Year>2026</Year></PubDate></JournalIssue>
          <Title>Invented Examples</Title>
        </Journal>
        <ArticleTitle>Invented measurements of thin films.</ArticleTitle>
        <Abstract>
          <AbstractText>We measured the thermal conductivity of silicon films between 4 and 300 K. Phonon scattering dominated below 50 K.</AbstractText>
        </Abstract>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
</PubmedArticleSet>
