export const CLASSIC = `<task>
  <id>t1</id>
  <atuotime>10</atuotime>
  <filters>
    <filter>
      <id>f1</id>
      <in>https://news.example/list.html</in>
      <page><count>10</count><start><![CDATA[<a class="next" href="]]></start><end>"</end></page>
      <keys>
        <key><id>url</id><start><![CDATA[<li><a href="]]></start><end>"</end></key>
        <key><id>title</id><start>"&gt;</start><end>&lt;/a&gt;</end></key>
      </keys>
    </filter>
    <filter>
      <id>f2</id>
      <time>1</time>
      <in>f1.url</in>
      <keys><key><id>content</id><type>html</type><start><![CDATA[<div>]]></start><end>&lt;/div&gt;</end></key></keys>
    </filter>
  </filters>
  <database>
    <url>jdbc:postgresql://localhost/news</url><driver>org.postgresql.Driver</driver>
    <username>news</username><userpassword/>
    <hashcode>f1.url</hashcode>
    <sqls><sql><id>s1</id>insert into news values (\${f1.url}, '\${f1.title}', \${f2.content})</sql></sqls>
  </database>
</task>`;

export const SHORT = `<task id="t1" autotime="10">
  <filter id="f1" in="https://news.example/list.html">
    <page count="10" start='&lt;a class="next" href="' end='"'/>
    <key id="url" start='&lt;li>&lt;a href="' end='"'/>
    <key id="title" start='">' end="&lt;/a>"/>
  </filter>
  <filter id="f2" time="1" in="f1.url"><key id="content" type="html" start="&lt;div>" end="&lt;/div>"/></filter>
  <database url="postgres://localhost/news" username="news" hashcode="\${f1.url}">
    <sql id="s1">insert into news values (\${f1.url}, \${f1.title}, \${f2.content})</sql>
  </database>
</task>`;
