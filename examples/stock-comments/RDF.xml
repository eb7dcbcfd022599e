<!-- Reads two sites' stock comments into one table. Run it with: sluice run RDF.xml -->
<task id="stock-comments">
  <filter id="issue">
    <in>site/north/*.html</in>
    <in>site/south/*.html</in>
    <key id="day" css="time" type="date"/>
    <key id="_body" css="main" type="raw"/>
  </filter>

  <filter id="comment" in="issue._body" class="stock">
    <option name="shares" value="shares.csv"/>
    <option name="advice" value="advice.txt"/>
  </filter>

  <!-- The hashcode leaves out the site and the full text, so a comment that another site reprints is stored once. -->
  <database url="sqlite:comments.db" hashcode="issue.day, comment.code, comment.features, comment.advice">
    <setup>
      create table if not exists comments (
        day text, code text, name text, feature1 text, feature2 text, trend text,
        advice text, action text, condition text, text text, page text)
    </setup>
    <setup>
      create view if not exists advice_balance as
      select day, code, max(name) as name,
        sum(action = 'buy') as buy, sum(action = 'hold') as hold,
        sum(action = 'sell') as sell, sum(action = 'watch') as watch,
        sum(action = 'buy') - sum(action = 'sell') as balance
      from comments where code is not null and action is not null group by day, code
    </setup>
    <sql>
      insert into comments values (
        ${issue.day}, ${comment.code}, ${comment.name}, ${comment.feature1}, ${comment.feature2}, ${comment.trend},
        ${comment.advice}, ${comment.action}, ${comment.condition}, ${comment.text}, ${issue._url})
    </sql>
  </database>
</task>
