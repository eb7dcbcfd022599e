<task id="articles" timezone="Asia/Shanghai">
  <param id="site" default="http://127.0.0.1:8080"/>
  <filter id="list" in="${param.site}/">
    <rows css="ul.news li"/>
    <key id="url" css="a@href"/>
  </filter>
  <filter id="story" in="list.url" class="article" assets="true"/>
  <database url="sqlite:articles.db" table="articles" hashcode="list.url"/>
</task>
