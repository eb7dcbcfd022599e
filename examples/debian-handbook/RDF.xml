<?xml version="1.0" encoding="UTF-8"?>
<task>
  <id>debian-handbook</id>
  <atuotime>-1</atuotime>
  <param>
    <id>book</id>
    <default>http://127.0.0.1:8080</default>
  </param>
  <filters>
    <filter>
      <id>f1</id>
      <in>${param.book}/index.html</in>
      <page>
        <count>-1</count>
        <start><![CDATA[<li class="next"><a accesskey="n" href="]]></start>
        <end>"</end>
      </page>
      <keys>
        <key>
          <id>title</id>
          <start><![CDATA[<title(*)>]]></start>
          <end><![CDATA[</title>]]></end>
        </key>
        <key>
          <id>content</id>
          <start><![CDATA[<ul class="docnav top">(*)</ul>]]></start>
          <end><![CDATA[<ul class="docnav">]]></end>
        </key>
      </keys>
    </filter>
  </filters>
  <database>
    <url>jdbc:sqlite:handbook.db</url>
    <driver>org.sqlite.JDBC</driver>
    <hashcode>f1._url</hashcode>
    <setup>create table if not exists sections (url text primary key, title text, content text)</setup>
    <sqls>
      <sql>
        <id>s1</id>
        insert into sections (url, title, content) values (${f1._url}, ${f1.title}, ${f1.content})
      </sql>
      <sql>
        <id>s2</id>
        <when>changed</when>
        update sections set title = ${f1.title}, content = ${f1.content} where url = ${f1._url}
      </sql>
    </sqls>
  </database>
</task>
